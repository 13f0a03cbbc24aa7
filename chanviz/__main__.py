from chanviz.cli import main

main(prog_name="chanviz")
