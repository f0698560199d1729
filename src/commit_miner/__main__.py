from commit_miner.cli import main

main()
