"""Step 4 of importing: choosing the network's job, to predict a column or to forecast a series."""
