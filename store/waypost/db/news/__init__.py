"""News as it is stored: who should hear of each event, and who has. `views/news.py` puts it in words."""
