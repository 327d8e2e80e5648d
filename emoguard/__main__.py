import sys

from emoguard.cli import main

sys.exit(main())
