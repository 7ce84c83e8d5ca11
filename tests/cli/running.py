from wakeline.cli import main


def wakeline(*arguments):
    return main([str(argument) for argument in arguments])
