"""What leaves the product as a document: papers, placards and spreadsheets."""
