"""Whole models, on the GPU and the CPU."""

import copy

import torch
import torchvision

LANGUAGE_MODEL = "distilbert/distilgpt2"


def small_resnet():
    torch.manual_seed(0)
    block = torchvision.models.resnet.BasicBlock
    return torchvision.models.ResNet(block, [1, 1, 1, 1], num_classes=10)


def training_step(model, images, labels):
    """The loss, the gradients, and the weights and statistics after the update."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    gradients = {f"{name}.grad": weight.grad for name, weight in model.named_parameters()}
    return {"loss": loss, **gradients, **model.state_dict()}


def resnet():
    cpu = small_resnet()
    gpu = copy.deepcopy(cpu).cuda()
    images, labels = torch.randn(4, 3, 64, 64), torch.arange(4)
    got = training_step(gpu, images.cuda(), labels.cuda())
    for name, expected in training_step(cpu, images, labels).items():
        assert got[name].is_cuda
        error = (got[name].cpu() - expected).double().norm() / expected.double().norm()
        assert error < 1e-3, f"{name} is off by {error:.1e}"


def resnet_in_half_precision():
    model, images = small_resnet().eval(), torch.randn(2, 3, 32, 32)
    with torch.no_grad():
        expected = model(images)
        with torch.autocast("cuda"):
            got = model.cuda()(images.cuda())
    assert got.dtype == torch.float16
    torch.testing.assert_close(got.float().cpu(), expected, rtol=0.01, atol=0.01)


def language_model():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(LANGUAGE_MODEL)
    model = AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL)
    prompt = tokenizer("An old graphics card can still", return_tensors="pt")
    greedy = {"do_sample": False, "max_new_tokens": 12, "min_new_tokens": 12}
    expected = model.generate(**prompt, **greedy)
    got = model.cuda().generate(**prompt.to("cuda"), **greedy)
    print(tokenizer.decode(got[0]))
    assert got.is_cuda
    assert got.tolist() == expected.tolist(), tokenizer.decode(got[0])


def tests():
    for test in (resnet, resnet_in_half_precision, language_model):
        yield f"model::{test.__name__}", test
