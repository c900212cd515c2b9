"""Images, audio and PDFs attached to cases and outputs."""
