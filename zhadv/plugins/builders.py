"""The built-in dictionary builders."""
