"""Asks a running llama-server a question, and prints the answer as it comes. See docs/chat.md."""

import argparse
import json
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("--server", default="http://127.0.0.1:8080")
    parser.add_argument("--tokens", type=int, default=200)
    options = parser.parse_args()

    chat = {
        "messages": [{"role": "user", "content": options.question}],
        "max_tokens": options.tokens,
        "temperature": 0,
        "stream": True,
    }
    address = f"{options.server}/v1/chat/completions"
    request = Request(address, json.dumps(chat).encode(), {"Content-Type": "application/json"})
    try:
        with urlopen(request) as response:
            for line in response:
                if line.startswith(b"data: {"):
                    event = json.loads(line.removeprefix(b"data: "))
                    if "error" in event:
                        sys.exit(f"The server failed: {event['error']['message']}")
                    for choice in event["choices"]:
                        print(choice["delta"].get("content") or "", end="", flush=True)
    except HTTPError as error:
        sys.exit(f"The server refused: {error.read().decode()}")
    except OSError as error:
        sys.exit(f"No server answers at {options.server}: {error}")
    print()


if __name__ == "__main__":
    main()
