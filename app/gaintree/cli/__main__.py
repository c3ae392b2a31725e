import sys

from gaintree.cli import main

if __name__ == "__main__":
    sys.exit(main())
