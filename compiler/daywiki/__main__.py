from daywiki.cli import main

main()
