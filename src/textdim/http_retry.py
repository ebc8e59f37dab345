"""The retry policy for data set requests: exponential backoff, or the server's `Retry-After`."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import httpx2
from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

# Four attempts at an unreachable server end within a minute. Backoff after seven 429 responses
# totals two minutes, which outlasts a per-minute rate limit.
_MAX_ATTEMPTS, _MAX_RATE_LIMITED_ATTEMPTS = 4, 8
_MAX_DELAY_SECONDS = 900


def call_with_retries[Result](
    request: Callable[[], Result], get_progress: Callable[[], int] = lambda: 0
) -> Result:
    """Call `request`, and retry it after transport errors, HTTP 408, 429 and 5xx.

    The attempt count is reset whenever `get_progress()` reaches a new maximum.
    """
    attempt, max_progress = 0, get_progress()
    while True:
        try:
            return request()
        except httpx2.HTTPError as error:
            attempt += 1
            if (progress := get_progress()) > max_progress:
                attempt, max_progress = 1, progress
            delay = _get_retry_after(error) or 2 ** (attempt - 1)
            if attempt >= _get_max_attempts(error) or delay > _MAX_DELAY_SECONDS:
                raise
            logging.getLogger("textdim").warning(
                f"Retrying in {delay:.0f} s ({format_http_error(error)})"
            )
        time.sleep(delay)


def format_http_error(error: Exception) -> str:
    """Return one line without the request's URL, which may contain a credential."""
    if (response := _get_response(error)) is None:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    status = f"{response.status_code} {response.reason_phrase}"
    delay = _get_retry_after(error)
    return f"{status}; the server accepts requests again in {delay:,.0f} s" if delay else status


def _get_response(error: Exception) -> httpx2.Response | None:
    return getattr(error, "response", None)


def _get_max_attempts(error: httpx2.HTTPError) -> int:
    if (response := _get_response(error)) is None:
        return _MAX_ATTEMPTS if isinstance(error, httpx2.TransportError) else 1
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return _MAX_RATE_LIMITED_ATTEMPTS
    is_transient = response.is_server_error or response.status_code == HTTPStatus.REQUEST_TIMEOUT
    return _MAX_ATTEMPTS if is_transient else 1


def _get_retry_after(error: Exception) -> float | None:
    """Return the seconds from `Retry-After` (a count or a date) or the Hub's `RateLimit`."""
    if (response := _get_response(error)) is None:
        return None
    value = response.headers.get("retry-after", "").strip()
    if value.isdecimal():
        return int(value)
    with suppress(ValueError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    limit = parse_ratelimit_headers(response.headers)
    return limit.reset_in_seconds if limit and not limit.remaining else None
