from rocmbuild.cli import main

main()
