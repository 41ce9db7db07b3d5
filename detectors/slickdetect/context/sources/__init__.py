"""Ranks the ships, sites and bright targets that may have left a slick. A source is a lead, never proof."""
