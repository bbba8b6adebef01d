import sys

from tests.acme.support import EXAMPLE

sys.path.append(str(EXAMPLE))
