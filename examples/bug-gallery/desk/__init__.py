"""A support desk's bot: it refunds, cancels and credits when an agent asks and an approver agrees."""
