"""Test and harden Chinese text classifiers.

The names in `__init__.pyi` are imported when first used, so that `import zhadv` costs little.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
