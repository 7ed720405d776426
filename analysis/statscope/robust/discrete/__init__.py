"""Unnormalised models on discrete spaces."""
