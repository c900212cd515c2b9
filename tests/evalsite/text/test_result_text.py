from evalsite.text.result_text import as_text


def test_names_are_listed_with_commas_and_sentences_without():
    result = {"models": ["a", "b"], "cautions": ["Run 1 is invalid.", "Run 2 is running."]}
    assert as_text(result) == "models: a, b\ncautions: Run 1 is invalid. Run 2 is running."
