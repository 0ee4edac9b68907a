from spamboost.cli.entry import main

main()
