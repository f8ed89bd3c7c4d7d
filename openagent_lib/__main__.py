from openagent_lib.cli import main

main()
