class RollgradeError(RuntimeError):
    """No rewards could be had. `status` and `field` are the server's, where it answered."""

    def __init__(self, message: str, status: int | None = None, field: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.field = field
