"""The files of a wiki as typed values, with the one parser, link resolver and writer."""
