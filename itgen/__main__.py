from itgen.cli.main import main

main()
