"""What Avatar is timed against: split 400/80, embed with the defaults, and add to Chroma.

python benchmarks/plain_script.py FOLDER BOOK...
"""

import os
import sys
from pathlib import Path

os.environ.update(ANONYMIZED_TELEMETRY="False", HF_HUB_DISABLE_TELEMETRY="1")

import chromadb
from sentence_transformers import SentenceTransformer

folder, *books = sys.argv[1:]
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", local_files_only=True)
client = chromadb.PersistentClient(folder)
for number, book in enumerate(books):
    words = Path(book).read_text("utf-8", "replace").split()
    chunks = [" ".join(words[start : start + 400]) for start in range(0, len(words), 320)]
    collection = client.create_collection(f"book-{number}", embedding_function=None)
    collection.add([str(each) for each in range(len(chunks))], model.encode(chunks), documents=chunks)
