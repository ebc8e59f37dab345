"""Encodings and compression. The texts are model-written."""

import bz2
import gzip
import lzma
from compression import zstd

import pytest
from reader_helpers import PROSE, write_and_read

from textdim.errors import TextdimError

TEXTS = {
    "cp1252": "The café’s owner didn’t mind – she said it was “a naïve question” and walked on.",
    "cp1250": "Wczoraj pociąg spóźnił się o godzinę, więc pasażerowie czekali na zimnym peronie. "
    "Żaden z nich nie wiedział, że śnieg zasypał już większość torów między Łodzią a Gdańskiem.",
    "cp1251": "Её поезд опоздал на целый час, и пассажиры долго ждали на холодной платформе. "
    "Никто из них не знал, что снег уже засыпал почти все пути между городами.",
    "gbk": "昨天的火车晚点了一个小时，乘客们只好在寒冷的站台上等待。没有人知道大雪已经覆盖了铁路。",
    "shift_jis": "昨日の電車は一時間遅れたので、乗客は寒いホームでずっと待っていました。",
}
COMPRESSORS = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}


@pytest.mark.parametrize("encoding", TEXTS)
def test_legacy_encoding_is_detected_and_reported(tmp_path, caplog, encoding):
    content = f'id,text\n1,"{TEXTS[encoding]}"\n'.encode(encoding)
    assert write_and_read(tmp_path, "a.csv", content)[1] == ["1", TEXTS[encoding]]
    assert "the detected encoding" in caplog.text


@pytest.mark.parametrize("encoding", TEXTS)
@pytest.mark.parametrize("is_whole_row", [False, True])
def test_mixed_encodings_raise_with_the_line(tmp_path, encoding, is_whole_row):
    legacy_bytes = TEXTS[encoding].encode(encoding) if is_whole_row else b"caf\xe9 au lait"
    content = f'text\n"{TEXTS[encoding]}"\n"'.encode() + legacy_bytes + b'"\n'
    with pytest.raises(TextdimError, match=r"mixed encodings.* line 3 "):
        write_and_read(tmp_path, "a.csv", content)


def test_utf8_accents_beside_a_legacy_byte_raise(tmp_path):
    content = f"{PROSE} The café served crème brûlée.\n".encode() + b"A na\xefve guest left.\n"
    with pytest.raises(TextdimError, match="mixed encodings"):
        write_and_read(tmp_path, "a.txt", content)


def test_utf8_after_the_detection_sample_raises(tmp_path):
    row = TEXTS["cp1252"] + "\n"
    content = f"text\n{row}".encode("cp1252") + b"plain line\n" * 300_000 + row.encode()
    with pytest.raises(TextdimError, match="mixed encodings"):
        write_and_read(tmp_path, "a.csv", content)


def test_utf16_without_bom_keeps_its_byte_order_after_megabytes_of_ascii(tmp_path):
    content = "text\n" + ("a" * 999 + "\n") * 1200 + "café\n"
    assert write_and_read(tmp_path, "a.csv", content.encode("utf-16-le"))[-1] == ["café"]


@pytest.mark.parametrize("encoding", ["utf-8", "UTF8", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize(("name", "content"), [("a.csv", "id\nx\n"), ("a.json", '{"id": "x"}')])
def test_bom_is_removed_under_an_explicit_encoding(tmp_path, encoding, name, content):
    encoded = f"\ufeff{content}".encode(encoding)
    assert write_and_read(tmp_path, name, encoded, encoding=encoding) == [["id"], ["x"]]


@pytest.mark.parametrize("encoding", ["utf-16", "ascii", "rot13", "klingon"])
def test_wrong_explicit_encoding_raises(tmp_path, encoding):
    with pytest.raises(TextdimError, match=encoding):
        write_and_read(tmp_path, "a.csv", "text\ncafé\n", encoding=encoding)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_concatenated_frames_are_read_and_corrupt_ones_raise(tmp_path, suffix):
    frame = COMPRESSORS[suffix].compress(f'{{"text": "{PROSE}"}}\n'.encode())
    assert write_and_read(tmp_path, f"a.jsonl{suffix}", frame * 2) == [["text"], [PROSE], [PROSE]]
    for content in (frame + frame[:-9], b"not compressed"):
        with pytest.raises(TextdimError, match="cannot be read"):
            write_and_read(tmp_path, f"a.jsonl{suffix}", content)


def test_zstd_with_a_long_window_is_read(tmp_path):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    content = compressor.compress(b'{"text": "a"}\n') + compressor.flush()
    assert write_and_read(tmp_path, "a.jsonl.zst", content) == [["text"], ["a"]]
