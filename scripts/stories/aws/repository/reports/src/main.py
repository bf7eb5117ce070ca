import os


def handle(event, context):
    return {"source": os.environ["ORDERS_FUNCTION"]}
