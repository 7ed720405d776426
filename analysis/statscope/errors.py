"""The errors that a user can correct. Any other exception is a fault of the program."""


class InputError(ValueError):
    """The data or an option is invalid. The message names the column or parameter and a remedy."""


class ConvergenceError(ValueError):
    """The input is valid, but the estimate does not exist or the solver did not reach it."""
