"""How long-running library calls speak without printing."""


class Observer:
    """Receives progress and notices. This base class drops them."""

    def progress(self, activity: str, done: float, total: float) -> None:
        """Report that `done` of `total` units of the work in hand are finished."""

    def notice(self, message: str) -> None:
        """Report something that the user should know, but that stops nothing."""


SILENT = Observer()
