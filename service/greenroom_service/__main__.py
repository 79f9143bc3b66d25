from greenroom_service.cli.main import main

main(prog_name="greenroom")
