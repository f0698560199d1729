"""The back end that asks a language model, through any OpenAI-compatible endpoint."""
