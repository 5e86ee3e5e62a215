from keju.cli import main

main()
