"""The words for failures that any server can have: the problem, then the remedy."""

SEND_LESS = "Lower `compile.request_kb` in daywiki.toml."
TRY_ANOTHER_MODEL = "Try again, or choose a stronger model with --model."

TOO_LONG = f"The request is too long for the model. {SEND_LESS}"
CUT_OFF = f"The answer was cut off at the model's output limit, so none of it is used. {SEND_LESS}"
REFUSED = "The model refused to answer. Look at the text it was sent, or choose another --model."
NO_CREDIT = "The account has no credit left. Add credit, or use another account."
RATE_LIMITED = "A rate or usage limit was reached. Run the command again once it resets."
OVERLOADED = "The server is overloaded or failing. Try again later, or raise `model.retries`."
REJECTED = "The request failed. Check --model and --base-url."


def timed_out(seconds: float) -> str:
    return (
        f"No whole answer came within {seconds:g} s. "
        "Try again, or raise `model.timeout_seconds` in daywiki.toml."
    )


def for_status(status: int, model: str) -> str:
    """For an HTTP error other than a bad key, whose remedy depends on the backend."""
    if status >= 500:
        return OVERLOADED
    not_found = (
        f"The server knows no model `{model}`, or no such URL. Check --model and --base-url."
    )
    return {402: NO_CREDIT, 404: not_found, 413: TOO_LONG, 429: RATE_LIMITED}.get(status, REJECTED)
