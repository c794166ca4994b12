from families import (accounts, administration, cancelling, limits, listings, placement, steps, streams, submission,
                      updates, workloads)

# Listings come first, since they show all that a cluster remembers.
FAMILIES = [module.FAMILY for module in (listings, submission, updates, placement, steps, streams, workloads,
                                         cancelling, limits, administration, accounts)]
