from mcterm.cli.main import main

raise SystemExit(main())
