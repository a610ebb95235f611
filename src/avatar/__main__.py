from avatar.cli.app import main

main()
