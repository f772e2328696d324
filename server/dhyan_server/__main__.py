from dhyan_server.cli import main

main()
