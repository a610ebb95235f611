"""A Gutenberg mirror on loopback.

with Mirror({1661: text}) as mirror:
    monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", mirror.url)
"""

from standins.loopback import Loopback, Response

HANG = Response(status=None)
ERROR_PAGE = b"<!DOCTYPE html>\n<html><body><h1>Something went wrong</h1></body></html>"


def cut_off(text: bytes) -> Response:
    """Promises the whole text and sends half."""
    return Response(body=text[: len(text) // 2], headers={"Content-Length": str(len(text))})


class Mirror(Loopback):
    def __init__(self, books: dict[int, bytes | Response] | None = None):
        super().__init__()
        self._answers = {}
        for number, text in (books or {}).items():
            self.add_book(number, text)

    def add_book(self, number: int, *answers: bytes | Response):
        self.serve(f"/cache/epub/{number}/pg{number}.txt", *answers)

    def serve(self, path: str, *answers: bytes | Response):
        """Give the answers in turn; the last one repeats."""
        self._answers[path] = [Response(body=a) if isinstance(a, bytes) else a for a in answers]

    @property
    def paths(self) -> list[str]:
        return [request.path for request in self.requests]

    def answer(self, request):
        answers = self._answers.get(request.path, [Response(404, ERROR_PAGE)])
        return answers.pop(0) if len(answers) > 1 else answers[0]
