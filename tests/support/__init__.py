"""What process tests share. The fixtures that put it together are in tests/conftest.py."""
