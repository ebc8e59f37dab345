"""Where the data sets are published."""

HUB_URL = "https://huggingface.co"
_ONESTOP_COMMIT = "37f8db3945cd2f3cc0caafe45674147b224349be"

URLS = {
    "coling": f"{HUB_URL}/datasets/Jinyan1/COLING_2025_MGT_en"
    "/resolve/main/data/dev-00000-of-00001.parquet",
    # The test files have no prompts, and the first 200,000 training rows are all abstracts.
    "raid": "https://dataset.raid-bench.xyz/train_none.csv",
    "onestopenglish": "https://github.com/nishkalavallabhi/OneStopEnglishCorpus"
    f"/archive/{_ONESTOP_COMMIT}.zip",
}
