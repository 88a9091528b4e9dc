from adrd_assets.cli.main import main

main()
