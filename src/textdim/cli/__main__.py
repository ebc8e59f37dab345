from textdim.cli.main import main

main()
