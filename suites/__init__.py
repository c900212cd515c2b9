"""What is asked: cases, frozen suite versions, rubrics and attachments."""
