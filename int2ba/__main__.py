from int2ba.cli import main

main()
