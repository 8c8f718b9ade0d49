"""Live frames over UDP, in the framing of TI's DCA1000 capture card."""
