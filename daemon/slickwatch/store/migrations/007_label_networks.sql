-- The hashes of the networks that measured a label's features. Other networks measure it again.
ALTER TABLE labels ADD COLUMN networks TEXT;
