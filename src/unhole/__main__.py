from unhole.cli import main

main()
