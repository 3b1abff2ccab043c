"""The library: each command as a typed call. It joins the stages, and prints nothing."""
