from bdlearn.cli import main

raise SystemExit(main())
