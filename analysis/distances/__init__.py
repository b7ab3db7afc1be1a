"""How far two sets of feature vectors lie apart: FID, KID, precision and recall."""
