from dhyan_model.cli import main

main(prog_name="dhyan-model")
