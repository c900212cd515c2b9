"""Audio without its tags, never encoded again. This is the one module that imports mutagen (GPL)."""

from io import BytesIO
from typing import Any

import mutagen
from mutagen import apev2, flac, id3, mp3, mp4, oggopus, oggvorbis, wave

from evalsite.errors import Refusal

_WAV_SOUND = (b"fmt ", b"fact", b"data")
_MP4_CONTAINERS = (b"moov", b"trak", b"mdia", b"minf")
_MP4_METADATA = (b"udta", b"meta", b"uuid", b"free", b"skip")
_MAX_PARTS = 100_000


def clean_wav(content: bytes) -> bytes:
    """Keep only the chunks that hold sound. Mutagen would leave INFO, broadcast and C2PA chunks in place."""
    chunks: dict[bytes, bytes] = {}
    position = 12
    for _ in range(_MAX_PARTS):
        if position + 8 > len(content):
            break
        name = content[position : position + 4]
        size = int.from_bytes(content[position + 4 : position + 8], "little")
        # A speech service that streams cannot know the length, and writes zero or the largest number.
        if name == b"data" and size == 0:
            size = len(content)
        if name in _WAV_SOUND:
            chunks.setdefault(name, content[position + 8 : position + 8 + size])
        position += 8 + size + size % 2
    if b"data" not in chunks:
        raise Refusal("holds no sound")
    body = b"WAVE" + b"".join(_wav_chunk(name, chunks[name]) for name in _WAV_SOUND if name in chunks)
    cleaned = _wav_chunk(b"RIFF", body)
    wave.WAVE(BytesIO(cleaned))
    return cleaned


def _wav_chunk(name: bytes, body: bytes) -> bytes:
    return name + len(body).to_bytes(4, "little") + body + b"\0" * (len(body) % 2)


def clean_mp3(content: bytes) -> bytes:
    # Tools stack their tags on those of others, and each pass removes one of each sort.
    for _ in range(10):
        file = BytesIO(content)
        id3.delete(file)
        file.seek(0)
        apev2.delete(file)
        if file.getvalue() == content:
            mp3.MP3(BytesIO(content))
            return content
        content = file.getvalue()
    raise Refusal("has too many layers of tags")


def clean_flac(content: bytes) -> bytes:
    sound = flac.FLAC(BytesIO(content))
    sound.metadata_blocks = [
        b for b in sound.metadata_blocks if isinstance(b, flac.StreamInfo | flac.SeekTable)
    ]
    return _saved(sound, content)


def clean_ogg(content: bytes) -> bytes:
    sound = mutagen.File(BytesIO(content), options=[oggopus.OggOpus, oggvorbis.OggVorbis])
    if sound is None:
        raise Refusal("is an Ogg file with neither Opus nor Vorbis audio")
    sound.tags.clear()
    sound.tags.vendor = ""
    return _saved(sound, content)


def _saved(sound: Any, content: bytes) -> bytes:
    file = BytesIO(content)
    sound.save(file, padding=lambda _: 0)
    return file.getvalue()


def clean_m4a(content: bytes) -> bytes:
    """Blank the metadata boxes where they lie, since the index of samples holds offsets into the file."""
    mp4.MP4(BytesIO(content))
    cleaned = bytearray(content)
    position = 0
    for _ in range(_MAX_PARTS):
        if position + 8 > len(content):
            return bytes(cleaned)
        size, name = int.from_bytes(content[position : position + 4]), content[position + 4 : position + 8]
        header = 16 if size == 1 else 8
        if size == 1:
            size = int.from_bytes(content[position + 8 : position + 16])
        end = min(position + size, len(content)) if size >= header else len(content)
        if name == b"hdlr":
            if content[position + 16 : position + 20] == b"vide":
                raise Refusal("is a video, and only images, audio and PDFs are taken")
            # The rest of the box is a name that the recording program chose.
            cleaned[position + 20 : end] = bytes(end - position - 20)
        elif name in _MP4_METADATA:
            cleaned[position + 4 : position + 8] = b"free"
            cleaned[position + header : end] = bytes(end - position - header)
        position = position + header if name in _MP4_CONTAINERS else end
    raise Refusal("is split into too many parts")
