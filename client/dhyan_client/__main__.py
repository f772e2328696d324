from dhyan_client.cli import main

main()
