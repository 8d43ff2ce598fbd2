"""Prints what is said in a recording, with Whisper. See docs/speech.md."""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import pipeline


def read(recording: Path, rate: int) -> np.ndarray:
    """Decode it here, since transformers would use a pipe, through which most MP4 files fail."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(recording.absolute())]
    command += ["-ac", "1", "-ar", str(rate), "-f", "f32le", "-"]
    decoded = subprocess.run(command, stdout=subprocess.PIPE)
    if decoded.returncode or not decoded.stdout:
        sys.exit(f"FFmpeg found no sound in {recording}.")
    return np.frombuffer(decoded.stdout, np.float32).copy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="any sound or video that FFmpeg reads")
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--language", help="such as en; by default, Whisper guesses it")
    parser.add_argument("--device", default="cuda", help="ROCm's GPUs go by this name too")
    options = parser.parse_args()
    if not options.recording.is_file():
        parser.error(f"there is no file {options.recording}")
    if options.device != "cpu" and not torch.cuda.is_available():
        parser.exit(3, "PyTorch sees no GPU.\n")

    listen = pipeline(
        "automatic-speech-recognition", options.model, device=options.device, dtype=torch.float32
    )
    # Whisper hears 30 seconds at a time, and needs timestamps to go on from there.
    heard = listen(
        read(options.recording, listen.feature_extractor.sampling_rate),
        return_timestamps=True,
        generate_kwargs={"language": options.language, "num_beams": 1},
    )
    for part in heard["chunks"]:
        print(part["text"].strip())


if __name__ == "__main__":
    main()
