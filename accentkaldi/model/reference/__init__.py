"""An extractor with a corpus's speakers, against whom anyone is measured."""
