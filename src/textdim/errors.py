"""The one exception that users are meant to read."""


class TextdimError(Exception):
    """A fault in the input or the set-up. The message names the cause and what to do."""


class SettingError(TextdimError, ValueError):
    """A setting out of bounds. As a ValueError, the config's validation gives it its key."""
